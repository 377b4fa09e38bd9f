"""Usage: with_requests.py BACKOFF_FACTOR"""

import sys

import requests
from urllib3.util import Retry

session = requests.Session()
retry = Retry(total=5, status_forcelist=[429, 503], backoff_factor=float(sys.argv[1]))
session.mount("https://", requests.adapters.HTTPAdapter(max_retries=retry))
for page in ("users", "orders"):
    session.get(f"https://api.example.com/{page}").raise_for_status()
