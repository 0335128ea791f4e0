"""Run with `pytest specs/checkout`. The `messages` fixture comes with invcheck."""

from unittest.mock import Mock

import checkout
import pytest


def buy(messages, answers):
    stock = messages.spy(Mock(), "stock")
    bank = messages.spy(Mock(charge=Mock(side_effect=answers)), "bank")
    till = messages.spy(checkout.Checkout(stock, bank), "till", caller="customer")
    return till.buy("kettle", 19.99)


@pytest.mark.parametrize("answers", [[True], [False, False, True], [False, False, False]])
def test_a_purchase_follows_the_diagram(messages, answers):
    assert buy(messages, answers) == answers[-1]
    messages.assert_matches("checkout.inv")


def test_a_fourth_charge_is_caught(messages, monkeypatch):
    monkeypatch.setattr(checkout, "ATTEMPTS", 4)
    buy(messages, [False] * 4)
    with pytest.raises(AssertionError, match=r"does not allow `till -> bank : charge\(19.99\)`"):
        messages.assert_matches("checkout.inv")
