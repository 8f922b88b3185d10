"""The endings of files of tracks, apart from their readers so that telling one from a scene is quick."""

# What a recording can be, and its module in tracks/formats/.
RECORDING_FORMATS = {
    ".h5": "hdf5_file",
    ".hdf5": "hdf5_file",
    ".nc": "hdf5_file",
    ".gsd": "gsd_file",
    ".csv": "csv_file",
    ".parquet": "parquet_folder",
}
TRACK_SUFFIXES = (*RECORDING_FORMATS, ".tsv", ".txt", ".dat", ".npy")
