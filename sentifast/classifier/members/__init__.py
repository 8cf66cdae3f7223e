"""The models that a classifier mixes, one in each file.

Every member but the prior gives each term a weight, and scores a text by the sum of its terms' weights over the
length of its terms. They share that length, so their mix is again one weight for each term.
"""
