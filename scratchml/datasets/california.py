"""The California housing table, which is downloaded once."""

import tarfile
from typing import Any

import numpy as np

from scratchml.base.bunch import Bunch
from scratchml.datasets.downloads import Folder, downloader, roots
from scratchml.datasets.shipped import deliver

URL = "https://ndownloader.figshare.com/files/5976036"
SHA256 = "aaa5c9a6afe2225cc2aed2723682ae403280c4a3695a2ddda4ffb5d8215ea681"
ARCHIVE, MEMBER = "cal_housing.tgz", "CaliforniaHousing/cal_housing.data"
DESCRIPTION = """California housing: 20,640 rows, 8 features, a number to predict

Each row is a block group of the 1990 census. The target is its median house value, in units of
$100,000. The three "Ave" columns are averages per household.

Credit: R. K. Pace and R. Barry, "Sparse Spatial Autoregressions", Statistics and Probability
Letters, 1997, through StatLib.
"""


def fetch_california_housing(
    *,
    data_home: Folder = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
    as_frame: bool = False,
) -> Any:
    """House values in 20,640 districts. The file is kept in `data_home` or $SCRATCHML_DATA."""
    import pooch

    path = roots(data_home)[0] / ARCHIVE
    if not (download_if_missing or (path.exists() and pooch.file_hash(path) == SHA256)):
        raise OSError(f"{path} is missing or damaged. Pass download_if_missing=True.")
    try:
        pooch.retrieve(URL, SHA256, ARCHIVE, path.parent, downloader=downloader())
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not download {URL} ({error}). Check the connection, or save it as {path}."
        ) from error

    with tarfile.open(path) as archive:
        columns = np.loadtxt(archive.extractfile(MEMBER) or [], delimiter=",", unpack=True)
    longitude, latitude, age, rooms, bedrooms, people, households, income, value = columns
    features = {
        "MedInc": income,
        "HouseAge": age,
        "AveRooms": rooms / households,
        "AveBedrms": bedrooms / households,
        "Population": people,
        "AveOccup": people / households,
        "Latitude": latitude,
        "Longitude": longitude,
    }
    table = Bunch(
        data=np.column_stack(list(features.values())),
        target=value / 100_000,
        frame=None,
        target_names=["MedHouseVal"],
        feature_names=list(features),
        DESCR=DESCRIPTION,
    )
    return deliver(table, return_X_y, as_frame, target="MedHouseVal")
