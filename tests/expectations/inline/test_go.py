from tests.expectations.inline.reading import named, read, restored, values

SOURCE = """\
package a

import gold "github.com/hexops/autogold/v2"

func TestUser(t *testing.T) {
	gold.Expect(&User{Name: "a", Tags: []string{`b`}}).Equal(t, got)
	rows := []row{{in: "x", want: gold.Expect(nil)}}
	t.Run("text", func(t *testing.T) {
		snaps.MatchInlineSnapshot(t, got, snaps.Inline(`a
b`))
		snaps.MatchInlineSnapshot(t, got, nil)
		Expect(got).To(Equal(1))
		other.Expect(1)
	})
}
"""


def test_names_values_and_lines():
    assert named("a_test.go", SOURCE) == {
        "TestUser 1": '&User{\n    Name: "a",\n    Tags: []string{"b"},\n}',
        "TestUser 2": "nil\n(snapshot: stored or passed on)",
        "TestUser/text 1": "a\nb",
    }
    assert [entry.line for entry in read("a_test.go", SOURCE)] == [6, 7, 9]


def test_layout_and_quotes_change_nothing():
    other = SOURCE.replace('{Name: "a", ', '{\n// why\nName:   "\\x61",\n').replace("`}}", "`},\n}")
    assert named("a.go", other.replace("`a\nb`", '"a\\nb"')) == named("a.go", SOURCE)


def test_dropping_the_assertion_changes_the_value():
    weaker = SOURCE.replace(".Equal(t, got)", "").replace("snaps.MatchInlineSnapshot", "use")
    assert set(values("a.go", weaker)) & set(values("a.go", SOURCE)) == {values("a.go", SOURCE)[1]}


def test_a_span_restores_the_literal_alone():
    assert restored("a.go", SOURCE, SOURCE.replace("Expect(nil)", "Expect(1)")) == SOURCE


def test_gofmt_may_simplify():
    def value(expression):
        return values("a.go", f"func a() {{ autogold.Expect({expression}).Equal(t, got) }}")

    simple = value("map[K][]*T{{1}: {{Mode: 0o644}}}")
    assert value("map[K][]*T{K{1}: []*T{&T{Mode: 0644}}}") == simple
    assert value("map[K][]*T{{1}: {&T{Mode: 0644}}}") == simple
    assert value("[]any{T{}}") != value("[]any{U{}}")


def test_a_dot_import():
    source = 'package a\nimport . "github.com/%s"\nfunc TestA() { Expect(1).Equal(t, x) }\n'
    assert values("a.go", source % "hexops/autogold/v2") == ["1"]
    assert values("a.go", source % "onsi/gomega" + "// Not autogold.\n") == []
