# Only other compiled modules call this one, through _phrases.pxd.
