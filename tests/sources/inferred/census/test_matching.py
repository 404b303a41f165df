"""Names and codes as people and spreadsheets write them."""

import pyarrow as pa
import pytest

from monitor.sources.inferred.census.matching import (
    NO_CODE,
    NO_NAME,
    UNLISTED,
    find_names,
    place_codes,
)

SPELLINGS = {
    "SMITH": [
        *("smith", " Smith ", "Smith Jr.", "SMITH, JR", "Smith III", "Smith, Sr., M.D.", "SMITHJR"),
        *("Smith-Garcia", "Qzx-Smith", "Qzx–Smith", "J. Smith", "Smith, John", "Ｓｍｉｔｈ"),
    ],
    "MUNOZ": ["Muñoz", "MUÑOZ", "Mun\u0303oz"],
    "OBRIEN": ["O'Brien", "O’Brien", "O´Brien", "O Brien", "o'brien-qzx", "O Brien Qzx"],
    "DELACRUZ": ["DE LA CRUZ", "de la Cruz Garcia", "De-La-Cruz", "Qzx de la Cruz"],
    "GARCIA": ["García Smith", "Garcia de la Cruz", "de Garcia"],
    "GARCIALOPEZ": ["Garcia-Lopez", "García López Jr"],
    "STRAUSS": ["Strauß"],
    "SORENSEN": ["Sørensen"],
    "DO": ["Đỗ", "Do-Smith"],
    "LI": ["Li V", "Li IV"],
    "VAN": ["Van"],
    "NASR": ["Nasr"],
    "YANIV": ["Yaniv"],
    "II": ["Ii"],
    "SENIOR": ["Senior", "Senior Jr"],
    "SCHWARTZENBERGE": ["Schwartzenberger"],
    "NULL": ["NULL", "null"],
    "NAN": ["NaN"],
    "NA": ["NA"],
    "TRUE": ["true"],
    "AL": ["Al"],
    "LIV": ["Liv"],
    "YAN": ["Yan"],
}
LISTED = pa.array(list(SPELLINGS), pa.large_string())


def found(*names):
    return find_names(
        {name: at for at, name in enumerate(LISTED.to_pylist())}, pa.array(names, pa.large_string())
    ).tolist()


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_a_name_find_it(name):
    assert found(*SPELLINGS[name]) == [list(SPELLINGS).index(name)] * len(SPELLINGS[name])


def test_a_particle_is_not_taken_for_the_surname():
    assert found("Van der Qzx", "Al-Qzx", "do Qzx", "王") == [UNLISTED] * 4


def test_placeholders_are_not_names():
    assert found("N/A", "#N/A", "unknown", "-", "12345", "XXXX", None) == [NO_NAME] * 7


@pytest.mark.parametrize(
    ("level", "code", "spellings"),
    [
        ("zip", 2134, ["02134", "2134", "2134.0", "02134-1001", "021341001", "21341001.0"]),
        ("zip", 2134, ["02134 1001", "'02134", '="02134"', "860Z200US02134", "ZCTA5 02134"]),
        ("zip", NO_CODE, ["12", "123456", "K1A 0B1", "2134.5", "-2134", "٠٢١٣٤", None]),
        ("tract", 1001020100, ["01001020100", "1001020100", "1001020100.0"]),
        ("tract", 1001020100, ["1400000US01001020100", "010010201001", "010010201001000"]),
        ("tract", 36061000100, ["36061000100", "360610001001", "360610001001000"]),
        ("tract", NO_CODE, ["020100", "201.00", "3.6061E+10"]),
        ("block_group", 10010201001, ["010010201001", "10010201001", "1500000US010010201001"]),
        ("block_group", 10010201001, ["010010201001000", "10010201001000"]),
        ("block_group", NO_CODE, ["1", "01001020100"]),
    ],
)
def test_spellings_of_a_place_give_its_code(level, code, spellings):
    codes = place_codes(level, pa.array(spellings, pa.large_string()))
    assert codes.tolist() == [code] * len(spellings)
