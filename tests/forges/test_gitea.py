import json


def test_the_server_has_no_network_but_loopback(gitea):
    links = gitea.home.run(*gitea.inside, "ip", "-json", "link", "show", "up").stdout
    assert [link["ifname"] for link in json.loads(links) if link] == ["lo"]
