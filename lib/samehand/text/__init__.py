"""What a word, a token, a gram, a name and a writer's own text are. Each is defined here, once, for every script."""
