"""`python -m benchmarks.speed growth|import|interfaces`"""

import click

from benchmarks.speed.growth import growth
from benchmarks.speed.importing import importing
from benchmarks.speed.interfaces import interfaces

main = click.Group(
    commands=[growth, importing, interfaces], help="Times Keepsake against bare baselines."
)

if __name__ == "__main__":
    main()
