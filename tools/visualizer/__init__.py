"""Pictures of games, runs and studies."""
