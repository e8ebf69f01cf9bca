"""Running a program that may misbehave, and leaving nothing of it behind."""
