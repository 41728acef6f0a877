description: Analyst, Skeptic and Optimist do homework, then rank ideas
participants: [analyst, skeptic, optimist]
homework_round: true
min_rounds: 2
max_rounds: 2
outcome: ranking
round_prompts:
  - Diverge. Build on what the homework found, and add an idea that nobody has offered.
  - Converge. Back the best idea on the table, whoever had it, and say what choosing it gives up.
verdict_format: For each ranked idea, give its main trade-off and the cheapest way to test it.
