"""The attribution methods that compare whole texts, among them the paper's."""
