"""`python -m benchmarks.speed growth|import|interfaces|leaving|trust`"""

import click

from benchmarks.speed.growth import growth
from benchmarks.speed.importing import importing
from benchmarks.speed.interfaces import interfaces
from benchmarks.speed.leaving import leaving
from benchmarks.speed.trust import trust

main = click.Group(
    commands=[growth, importing, interfaces, leaving, trust],
    help="Times Keepsake against bare baselines.",
)

if __name__ == "__main__":
    main()
