"""Each model takes a history of (weekday, loaves), the weekday to forecast, and the weekday factors."""

# A model that uses the weather forecast is on the wish list.


def recent_level(history, weekday, factors):
    last_weekday, loaves = history[-1]
    return loaves / factors[last_weekday] * factors[weekday]


def same_weekday(history, weekday, factors):
    latest = [loaves for day, loaves in history if day == weekday][-3:]
    return sum(latest) / len(latest)


def weekly_profile(history, weekday, factors):
    fortnight = [loaves for _, loaves in history[-14:]]
    return sum(fortnight) / len(fortnight) * factors[weekday]


MODELS = {model.__name__: model for model in (recent_level, same_weekday, weekly_profile)}
