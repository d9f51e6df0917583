"""The stage that reads exports into posts."""
