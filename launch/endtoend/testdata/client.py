"""Usage: client.py WAY URL. Most ways post twice with no pause, from the line that is marked with their name."""

import asyncio
import os
import socket
import ssl
import sys
from urllib.parse import urlsplit

way, url = sys.argv[1:]
parts = urlsplit(url if "://" in url else "//" + url)
target = parts.path + ("?" + parts.query if parts.query else "")
JSON = {"Content-Type": "application/json"}


def http_client():
    import http.client

    connection = (http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection)(parts.netloc)
    for _ in range(2):
        connection.request("POST", target, "{}", JSON)  # http_client
        print(connection.getresponse().read().decode())


def bare_urllib3():
    import urllib3

    for _ in range(2):
        urllib3.PoolManager().request("POST", url, body="{}", headers=JSON, retries=False)  # bare_urllib3


def with_httplib2():
    import httplib2

    for _ in range(2):
        httplib2.Http(proxy_info=None).request(url, "POST", "{}", JSON)  # with_httplib2


def with_requests():
    import requests

    for _ in range(2):
        requests.post(url, json={})  # with_requests


def urllib3_retry():
    import requests
    from urllib3 import Retry

    session = requests.Session()
    retry = Retry(total=1, status_forcelist=[429], respect_retry_after_header=False, raise_on_status=False)
    session.mount("https://", requests.adapters.HTTPAdapter(max_retries=retry))
    session.get(url)


def pooled():
    from concurrent.futures import ThreadPoolExecutor

    import requests

    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            pool.submit(requests.post, url, json={}).result()  # pooled


def httpx_transport():
    import httpx

    with httpx.Client(transport=httpx.HTTPTransport(retries=1)) as client:
        for _ in range(2):
            client.post(url, json={})  # httpx_transport


async def httpx_async():
    import httpx

    async with httpx.AsyncClient() as client:
        for _ in range(2):
            await client.post(url, json={})  # httpx_async


async def gathered():
    import httpx

    async with httpx.AsyncClient() as client:
        for _ in range(2):
            await asyncio.gather(client.post(url, json={}))  # gathered


async def with_aiohttp():
    import aiohttp

    async with aiohttp.ClientSession() as session:
        for _ in range(2):
            await (await session.post(url, json={})).read()  # with_aiohttp


def on_uvloop():
    import aiohttp
    import uvloop

    async def post():
        async with aiohttp.ClientSession() as session:
            for _ in range(2):
                await (await session.post(url, json={})).read()  # on_uvloop

    uvloop.new_event_loop().run_until_complete(post())


async def pinned():
    import aiohttp

    async with aiohttp.ClientSession() as session:
        await session.get(url)
        await session.get(url, ssl=ssl.create_default_context(cafile=os.environ["PINNED"]))


def polled_first():
    """Joins an epoll set before it connects, as Netty and nginx do."""
    import http.client
    import select

    for _ in range(2):
        sock, poller = socket.socket(), select.epoll()
        sock.setblocking(False)
        poller.register(sock, select.EPOLLOUT)
        sock.connect_ex((parts.hostname, parts.port or 443))
        assert poller.poll(30), "never woken"
        sock.setblocking(True)
        connection = http.client.HTTPConnection(parts.netloc)
        connection.sock = ssl.create_default_context().wrap_socket(sock, server_hostname=parts.hostname)
        connection.request("POST", target, "{}", JSON)
        connection.getresponse().read()


def spent_file():
    """Retries with a file that the first attempt has used up."""
    import http.client
    import io

    body = io.BytesIO(b"{}")
    for _ in range(2):
        connection = http.client.HTTPSConnection(parts.netloc, timeout=30)
        connection.request("PUT", target, body, {**JSON, "Content-Length": "2"})
        connection.getresponse().read()


def mail():
    """Waits for the server's greeting."""
    stream = socket.create_connection((parts.hostname, parts.port), timeout=30).makefile("rw")
    if stream.readline():
        print(parts.path[1:], file=stream, flush=True)
        print(stream.readline())


def datagrams():
    address = (parts.hostname, parts.port)
    for send in (lambda s: s.sendto(b"x", address), lambda s: s.sendmsg([b"x"], [], 0, address), lambda s: s.connect(address)):
        try:
            send(socket.socket(type=socket.SOCK_DGRAM))
            print("sent")
        except OSError as error:
            print(error)


def fast_open():
    sock = socket.socket()
    sock.sendto(f"POST {target} HTTP/1.0\r\n\r\n".encode(), socket.MSG_FASTOPEN, (parts.hostname, parts.port))
    sock.recv(1)


def not_dumpable():
    import ctypes

    pr_set_dumpable = 4
    ctypes.CDLL(None).prctl(pr_set_dumpable, 0)
    http_client()


running = globals()[way]()
if running:
    asyncio.run(running)
