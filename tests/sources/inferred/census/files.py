"""Small Census files in the published layouts, with synthetic figures."""

import pandas as pd

import monitor
from monitor.metrics.facet import RACES

SURNAMES = """\
name,rank,count,prop100k,cum_prop100k,pctwhite,pctblack,pctapi,pctaian,pct2prace,pcthispanic
SMITH,1,9000,3.05,3.05,50,30,5,5,5,5
EVEN,2,600,0.2,3.25,16.67,16.67,16.67,16.67,16.67,16.67
NULL,3,300,0.1,3.35,90,(S),0,(S),4,0
NA,4,200,0.07,3.42,0,0,100,0,0,0
TRUE,5,100,0.03,3.45,100,0,0,0,0,0
ALL OTHER NAMES,0,5000,1.7,5.15,60,10,10,0,0,20
"""
PLAIN = "geoid,white,black,api,native,multiple,hispanic\n"
NATION = "US,1000,200,100,50,50,400\n"


def export(column, rows, lines):
    """A data.census.gov download. `rows` maps a GEO_ID to its counts by line number."""
    numbers = range(1, lines + 1)
    table = [
        ["GEO_ID", "NAME", *(column.format(line) for line in numbers)],
        ["Geography", "Geographic Area Name", *(f" !!Total:!!Line {line}" for line in numbers)],
        *(
            [geoid, "A place, A county", *(counts.get(line, 0) for line in numbers)]
            for geoid, counts in rows.items()
        ),
    ]
    return "\ufeff" + "".join("".join(f'"{cell}",' for cell in row) + "\n" for row in table)


def person(census=None, surname=None, **places):
    """One person's probabilities and match."""
    frame = pd.DataFrame([{"surname": surname, **places}])
    found = monitor.bisg(frame, census=census, **{key: key for key in frame}).iloc[0]
    return found[list(RACES)].tolist(), found["match"]


def scaled(*weights):
    return [weight / sum(weights) for weight in weights]
