def tiles_across(zoom):
    return 2**zoom
