description: Founder, People, Finance and Legal, each openly biased to its own field
participants: [founder, people, finance, legal]
early_exit: true
