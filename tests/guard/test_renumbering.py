"""The values of one test, which are known by their numbers."""

from tests.guard.project import JEST, SNAP, jest, started


def test_a_new_first_assertion_renumbers_the_others_with_a_notice(tmp_path):
    def files(*values):
        checks = "".join(f"  expect(f({value})).toMatchSnapshot();\n" for value in values)
        entries = ((f"sums {number}", value) for number, value in enumerate(values, 1))
        return {SNAP: jest(*entries), "a.test.js": f"test('sums', () => {{\n{checks}}});\n"}

    project = started(tmp_path, files(10, 20, 30), JEST)
    project.commit("assert more", files(5, 10, 20, 30))
    assert project.rules("main") == ["renamed-snapshot"]
