"""`python -m benchmarks.speed growth|import|interfaces|leaving`"""

import click

from benchmarks.speed.growth import growth
from benchmarks.speed.importing import importing
from benchmarks.speed.interfaces import interfaces
from benchmarks.speed.leaving import leaving

main = click.Group(
    commands=[growth, importing, interfaces, leaving], help="Times Keepsake against bare baselines."
)

if __name__ == "__main__":
    main()
