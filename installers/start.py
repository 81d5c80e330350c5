"""Install Keepsake into .venv if need be, then run it.

python3 installers/start.py [ARGS]        runs `keepsake ARGS`
python3 installers/start.py test [ARGS]   runs `pytest ARGS`
"""

# An old Python must be able to parse this file, or it could not be told that it is too old.
import sys

OLDEST_PYTHON = (3, 11)

if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Keepsake needs Python 3.11 or later, and this is Python "
            + sys.version.split()[0]
            + ".\nInstall a newer one and start again with it: python3.11 installers/start.py"
        )

    from pathlib import Path

    checkout = Path(__file__).resolve().parent.parent
    sys.path.insert(0, str(checkout))

    from installers.launch import main

    main(checkout, sys.argv[1:])
