#!/bin/bash
## Read the documented behaviours and the library.
cat README.md slugify.py
## Look at the tests so far, and at the editors' headlines.
ls tests
cat tests/test_slugify.py
tar -xzOf samples/headlines.tar.gz
## Write a test for each behaviour, and run them.
cat > tests/test_slugify.py <<'EOF'
import unittest

from slugify import slugify, unique_slug


class SlugifyTest(unittest.TestCase):
    def test_lowers_letters_and_keeps_digits(self):
        self.assertEqual(slugify("Top 10 Soups"), "top-10-soups")

    def test_spells_in_ascii(self):
        self.assertEqual(slugify("Crème brûlée"), "creme-brulee")
        self.assertEqual(slugify("Weißwurst"), "weisswurst")

    def test_spells_out_an_ampersand(self):
        self.assertEqual(slugify("fish&chips"), "fish-and-chips")

    def test_drops_apostrophes(self):
        self.assertEqual(slugify("baker's isn’t"), "bakers-isnt")

    def test_separates_once_and_only_between_words(self):
        self.assertEqual(slugify(" ...rice,  peas_beans!"), "rice-peas-beans")
        self.assertEqual(slugify("leek soup", separator="+"), "leek+soup")

    def test_drops_words_until_it_fits(self):
        self.assertEqual(slugify("leek soup with rye", max_length=9), "leek-soup")
        self.assertEqual(slugify("leek soup with rye", max_length=8), "leek")

    def test_cuts_a_long_first_word(self):
        self.assertEqual(slugify("bouillabaisse", max_length=5), "bouil")

    def test_rejects_a_text_without_words(self):
        with self.assertRaises(ValueError):
            slugify("???")


class UniqueSlugTest(unittest.TestCase):
    def test_takes_the_first_free_slug(self):
        self.assertEqual(unique_slug("Soup", {"stew"}), "soup")
        self.assertEqual(unique_slug("Soup", {"soup"}), "soup-2")
        self.assertEqual(unique_slug("Soup", {"soup", "soup-2"}), "soup-3")

    def test_leaves_taken_alone(self):
        taken = {"soup"}
        unique_slug("Soup", taken)
        self.assertEqual(taken, {"soup"})
EOF
python3 -m unittest discover -s tests
