"""Running a program that may misbehave, and ending every process that it starts."""
