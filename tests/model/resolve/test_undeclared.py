import pytest

from tests.notations.inv.support import machine

MAPS = """
var balance: map<string, real> = 0
var stock: map<Size, map<string, int>> = 0
state A
[*] -> A
"""


@pytest.mark.parametrize(
    ("label", "sorts"),
    [
        ("e(who) [balance[who] > 9]", ["string"]),
        ("e(size, shop) [stock[size][shop] > 9]", ["Size", "string"]),
        ("e(size, shop, n) / stock[size][shop] := n", ["Size", "string", "int"]),
        ("e(shop, n) / stock[small][shop] += n", ["string", "int"]),
    ],
)
def test_a_parameter_takes_the_types_of_a_map(label, sorts):
    read = machine(f"{MAPS}A -> A : {label}", before="enum Size { small, large }")
    assert [str(parameter.sort) for parameter in read.parameters["e"]] == sorts
