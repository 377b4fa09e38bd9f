from orders import fetch_order


def test_an_order_is_fetched():
    assert fetch_order(42)
