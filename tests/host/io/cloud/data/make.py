"""Writes the LAS and LAZ files here with laspy 2.7 and lazrs, which share no code with LASzip."""
import laspy
import numpy as np

for name, version, point_format, count in [
    ("format-1.las", "1.1", 1, 12),
    ("format-5.las", "1.3", 5, 12),
    ("format-10.las", "1.4", 10, 12),
    ("format-3.laz", "1.2", 3, 210_000),
    ("format-7.laz", "1.4", 7, 210_000),
]:
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales = [0.001, 0.002, 0.0005]
    header.offsets = [500_000, 5_400_000, 300]
    header.add_extra_dim(laspy.ExtraBytesParams("amplitude", "f4"))
    cloud = laspy.LasData(header)
    index = np.arange(count)
    cloud.X, cloud.Y, cloud.Z = index, -2 * index, index % 4
    high_noise = 18 if point_format >= 6 else 7
    cloud.classification = np.select([index == 3, index == 4], [7, high_noise], 6)
    cloud.withheld = index == 5
    cloud.synthetic = index == 6
    cloud.write(name)
