"""Figures as lists of plain shapes, which a page shows as SVG and Matplotlib renders as PNG."""
