# Only other compiled modules call this one, through _rules.pxd.
