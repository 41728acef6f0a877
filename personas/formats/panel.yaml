description: Four personas picked to suit the question, each with its own subject
auto_participants:
  count: 4
  # If the moderator's picks cannot be used, the first four sit and the fourth opposes.
  pool:
    - analyst
    - founder
    - finance
    - skeptic
    - operations
    - sales
    - marketing
    - purchasing
    - people
    - legal
    - customer
    - product
    - optimist
    - risk
    - policy
    - architect
    - security
    - sre
early_exit: true
