"""Every module here lists its declarations in `MEASURES`, and the registry finds it by itself.

None may count posts: that would tell the model how a split was made, and nothing about a writer.
"""
