"""Figures. Positions are floats, but every number that is printed in one is exact or marked as cut off."""
