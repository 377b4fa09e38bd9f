"""Python imports this as it starts: it installs retrylint's hooks, then runs the file that it hides."""

import os
import sys

try:
    import retrylint_callsites
    import retrylint_redirect
    import retrylint_trust

    retrylint_callsites.install()
    retrylint_redirect.install()
    retrylint_trust.install()
except Exception:
    pass  # The program must run, with or without us.

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]

_ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _ours)
