"""A till that holds the goods while the card is charged. checkout.inv says how it should."""

ATTEMPTS = 3


class Checkout:
    def __init__(self, stock, bank):
        self._stock = stock
        self._bank = bank

    def buy(self, item, price):
        """Whether the item was sold."""
        self._stock.reserve(item)
        for _ in range(ATTEMPTS):
            if self._bank.charge(price):
                self._stock.ship(item)
                return True
        self._stock.release(item)
        return False
