from itertools import groupby, pairwise

# Rotas are a few hundred rows at most.


def find_clashes(shifts):
    """Return (first, second, minutes) for each pair of one person's shifts that overlap."""
    clashes = []
    ordered = sorted(shifts, key=lambda shift: (shift.person, shift.date, shift.start))
    for _, day in groupby(ordered, key=lambda shift: (shift.person, shift.date)):
        for first, second in pairwise(day):
            if second.start <= first.end:
                overlap = min(first.end, second.end) - second.start
                clashes.append((first, second, overlap.seconds // 60))
    return clashes
