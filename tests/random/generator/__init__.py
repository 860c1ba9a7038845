"""Writes random C++ programs that are free of undefined behaviour. See program.py for the rules."""
