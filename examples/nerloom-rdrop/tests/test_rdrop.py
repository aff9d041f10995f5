from nerloom.testing import check_component


def test_it_keeps_the_contract_of_a_callback():
    check_component("callback", "rdrop")
