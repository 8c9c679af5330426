from support.sites import fill


def test_the_demo_shows_alarms_both_kinds_of_error_and_certified_advice(cli):
    outcome = cli("demo", "--json")
    result = outcome.json
    assert "ALARM" in outcome.err
    assert min(result["confusion"].values()) > 0
    assert result["metrics"]["roc_auc"]["value"] > 0.85
    assert result["advice"]["certified"]
    assert cli("report", "--site", result["site"], "--json").json["confusion"] == result["confusion"]


def test_the_demo_never_empties_a_real_site(cli, site):
    site.labels.add([(fill(site, [0.9])[0], "cat")])
    assert "real site" in cli("demo", "--site", site.path, fails=True).err
    assert site.labels.count() == 1
