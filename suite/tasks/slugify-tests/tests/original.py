import re
import unicodedata

# Published addresses depend on this module, so change it with care.


def slugify(text, separator="-", max_length=None):
    text = text.lower().replace("ß", "ss").replace("&", " and ")
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.findall("[a-z0-9]+", re.sub("['’]", "", text))
    if not words:
        raise ValueError("nothing to make a slug from")
    if max_length is None:
        return separator.join(words)
    while len(words) > 1 and len(separator.join(words)) > max_length:
        words.pop()
    return separator.join(words)[:max_length]


def unique_slug(text, taken):
    base = slug = slugify(text)
    number = 2
    while slug in taken:
        slug = f"{base}-{number}"
        number += 1
    return slug
