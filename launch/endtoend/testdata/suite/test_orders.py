from urllib.error import HTTPError
from urllib.request import urlopen


def send():
    return urlopen("https://api.example.com/orders", b"{}")  # first


def send_twice():
    for _ in range(2):
        try:
            return send()  # second
        except HTTPError:
            pass


def order():
    return send_twice()  # third


def test_ordering():
    order()
