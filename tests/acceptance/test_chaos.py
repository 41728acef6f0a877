from bench import chaos


def test_nothing_is_lost_repeated_overspent_or_left_hanging_under_every_kind_of_blow():
    figures = chaos.run(debates=12, seed=1)
    assert figures["problems"] == {}
    assert sum(name.startswith("SIGKILL") for name in figures["faults"]) == 5
