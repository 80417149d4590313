"""Update markers: was each rewrite of a guarded file declared?"""
