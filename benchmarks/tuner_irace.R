# irace on a solver that tuner_peers.py plays: each game is a line on stdout, answered on stdin.
# Arguments: the budget, the seed and the number of cases. The folder holds the space and the start.
suppressMessages(library(irace))
numbers <- as.integer(commandArgs(trailingOnly = TRUE))
answers <- file("stdin", open = "r")

say <- function(word, configuration) {
  cat(word, vapply(configuration, as.character, ""), "\n")
  flush(stdout())
}

play <- function(experiment, scenario) {
  say(paste("game", experiment$instance), experiment$configuration)
  list(cost = as.numeric(readLines(answers, 1)))
}

scenario <- list(
  targetRunner = play, instances = seq_len(numbers[3]) - 1, maxExperiments = numbers[1],
  seed = numbers[2], configurationsFile = "start.txt", logFile = "", quiet = TRUE,
  testType = "t-test"  # the user guide's advice where the mean is the objective
)
elites <- irace(scenario, readParameters("space.txt"))
say("best 0", removeConfigurationsMetaData(elites[1, ]))
