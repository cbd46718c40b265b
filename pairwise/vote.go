package pairwise

// Vote returns the commonest label among neighbors, which come nearest first;
// labels are those of the gallery. Of labels with equal votes, the one with the
// nearest neighbour wins. With no neighbours the result is "". It panics if a
// neighbour's index is beyond the labels.
func Vote(neighbors []Neighbor, labels []string) string {
	votes, winner, most := countVotes(neighbors, labels), "", 0
	for _, n := range neighbors {
		if label := labels[n.Index]; votes[label] > most {
			winner, most = label, votes[label]
		}
	}
	return winner
}

// VoteShares returns the share of neighbors whose label is each of classes. With
// no neighbours all are 0. It panics as [Vote] does.
func VoteShares(neighbors []Neighbor, labels, classes []string) []float64 {
	votes, shares := countVotes(neighbors, labels), make([]float64, len(classes))
	for c, class := range classes {
		shares[c] = float64(votes[class]) / float64(max(len(neighbors), 1))
	}
	return shares
}

func countVotes(neighbors []Neighbor, labels []string) map[string]int {
	votes := make(map[string]int)
	for _, n := range neighbors {
		votes[labels[n.Index]]++
	}
	return votes
}
