{
    x = ENVIRON["X"] == "" ? 5 : ENVIRON["X"]
    if (ENVIRON["MODE"] == "crash") exit 1
    peak = ENVIRON["SPLIT"] && $1 < 30 ? 2 : 8
    print "Score = " (100 + $1) / (1 + (x - peak) ^ 2 / 10)
}