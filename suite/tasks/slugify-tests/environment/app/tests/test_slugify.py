import unittest

from slugify import slugify


class SlugifyTest(unittest.TestCase):
    def test_joins_words(self):
        self.assertEqual(slugify("leek soup"), "leek-soup")
