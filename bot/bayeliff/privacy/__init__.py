"""Exporting, erasing and expiring what is kept about members."""
