from nerloom.testing import check_component


def test_it_keeps_the_contract_of_a_mixer():
    check_component("mixer", "rgcn")
