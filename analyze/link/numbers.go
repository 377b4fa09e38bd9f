package link

import "time"

// Every number of the model stands here. docs/linking.md explains it. Scores
// and costs are natural logarithms of odds, and bare times are seconds.

// What it takes to be sure.
const (
	// margin is how far behind a reading must be to be ruled out: 200 to 1.
	margin = 5.3
	// sureShare is how much of an arrival one failure must account for if their
	// link is to stand alone.
	sureShare = 0.9
)

// What is believed before looking.
const (
	// secondCaller is the chance that a request which was never seen to repeat
	// has two senders. It passes the margin, so a lone early retry is an error.
	secondCaller = 2e-4
	// uniqueRequests divides that for a request with a body, and again at an
	// endpoint whose many requests are all different.
	uniqueRequests = 10
	// repeatWeight is taken off that cost by each irregular repeat of a success,
	// so that a script's few repeats do not make a crowd, and six do.
	repeatWeight = 1.5
	// fewRepeats of an endpoint's requests say nothing about the others.
	fewRepeats = 2
	// soonRepeated is a gap short enough for another sender to fall into a wait.
	soonRepeated = 10 * time.Second
	// retried is the chance that a failure is followed up, and persists the same
	// from lateDepth to endlessDepth, where libraries stop. So a call that goes on
	// spends its head start over a second caller, and has to look like one client.
	retried, persists       = 0.9, 0.21
	lateDepth, endlessDepth = 5, 10
	// doublingCost is for choosing a base, a cap and a spread, each within a fifth.
	doublingCost = 7
	// habit is the chance that a call waits in the same way as it did last time.
	habit = 0.8
	// certainty is the most that is ever believed of a follower.
	certainty = 0.97
	// enoughToLearn is how many failures at one depth replace these chances with
	// their own. The belief still counts for priorTrials of them.
	enoughToLearn, priorTrials = 4, 1
)

// Connections.
const (
	// A pool made the choices if more than this share follow one order. Real pools
	// keep theirs in three of four; workers that back off alike take turns by
	// chance, and of two workers either is the oldest half the time.
	latestFirst, longestIdleFirst, oldestFirst = 0.4, 0.85, 0.65
	// leastChoices is how many it takes to tell.
	leastChoices = 7
	// A worker follows at least keptConnections of its failures up on its own
	// connection, and lends that only when it gives a call up.
	keptConnections, lentConnections = 0.6, 0.15
)

// New calls.
const (
	// memory fades older gaps, so that the rate is about that of the last seven.
	memory = 0.85
	// upheaval, divided by the gaps remembered, is the chance that the rate jumps.
	upheaval = 0.6
	// goesOn is the chance that any new call comes after such a jump.
	goesOn = 0.8
)

// Waits.
const (
	// grain is the least time that captures tell apart.
	grain = 0.002
	// overhead is what a timer and a library add to a sleep, and stall what a
	// starved process adds.
	overhead, stall = 0.015, 0.25
	// longestWait is how long a retry can take.
	longestWait = float64(CallLifetime / time.Second)
	// usualFirstWait bounds nearly every first backoff.
	usualFirstWait = 60
	// steepest is the most that a backoff grows in one step, once past shortestRest.
	steepest = 11
	// plateau is how many waits without a new longest show that a cap is reached.
	plateau = 2
	// A rest of shortestRest or more, and restFactor times the gaps around it,
	// lies between two runs of a job.
	shortestRest, restFactor = 30, 4
	// RerunPause is a pause after which the same request is more likely a new
	// run of the program than a loop's next attempt.
	RerunPause = 2 * time.Minute
	// abandonedAfter is when a marked call that has not come back never will.
	abandonedAfter = time.Minute
	// queueTurn is how soon a browser's queued request takes a freed connection.
	queueTurn = 0.005 + grain
)

// The shapes of a wait, as the chances of nested windows.
const (
	// A timed wait is nearly always exact. Otherwise it is near, by jitter or a
	// stall, and seldom far, as in a queue.
	exact, near, far = 0.7, 0.22, 0.08
	// A backoff repeats its last wait, draws one below its longest (full
	// jitter), about doubles, leaps, or does anything.
	repeats, draws, doubles, leaps, strays = 0.15, 0.3, 0.33, 0.17, 0.05
	// onPlateau is how much of doubles and leaps goes to draws under a cap.
	onPlateau = 0.8
	// A near wait passes its hint by up to a quarter and a second, as SDKs' jitter does.
	hintJitter, hintPadding = 1.25, 1
	// A wait within sameWait times another is no longer, and one between these
	// bounds has about doubled, with jitter of up to 30%.
	sameWait, leastDoubled, mostDoubled = 1.15, 0.8, 2.6
	// timerDrift is how much of a wait a timer may add to its repeat.
	timerDrift = 0.01
	// afterInstantRetry is how long the schedule that follows an immediate retry may start.
	afterInstantRetry = 2.5
	// fitSlack leaves room below the shortest wait of a fitted doubling.
	fitSlack = 0.9
)

// Polls.
const (
	// shortestPoll is the least rest between rounds. Less is a loop.
	shortestPoll = 0.05
	// samePace is how far a lone poller's rounds may stray from their usual rest.
	samePace = 0.35
	// refilled is how much of a spike after failures must also follow successes
	// for it to be a queue's next job.
	refilled = 0.7
	// longHold is a read that the server holds open by design.
	longHold = 20 * time.Second
	// The least beat of a poll whose query moves on; pages follow one another
	// more quickly.
	cursorBeat, pageBeat = 0.48, 2
	// beatSlack is how far the rounds of such a poll may stray from it.
	beatSlack = 0.1
)

// Spikes.
const (
	// widestSpike is a sleep with 30% of jitter either way, relative to its shortest.
	widestSpike = 0.9
	// spikeWidths is how many doublings of grain are tried.
	spikeWidths = 15
	// clumping is how far above its expectation a count may lie with no cause,
	// since real traffic is burstier than chance.
	clumping = 1.5
	// harmonic is how much of the strongest spike a shorter lag needs to be taken
	// for its cause, since a beat also shows at each multiple.
	harmonic = 0.63
	// clockEdge is how much stronger a clock's beat must be than a rest's to win a tie.
	clockEdge = 1.15
	// sameSpike is how far past a spike's end another may start and be part of it.
	sameSpike = 1.25
)

// Lifetimes.
const (
	// CallLifetime is how long a failure waits for its retry.
	CallLifetime = 10 * time.Minute
	// plainErrorLifetime is the same for an ordinary 4xx.
	plainErrorLifetime = time.Minute
	// promptSlack is the least time after a hint in which a retry is still awaited.
	promptSlack = 2 * time.Second
	// CloseDelay is how long a group with nothing pending stays open, for slow
	// responses and for the requests that show a poll's pace.
	CloseDelay = 30 * time.Second
	// A lone failure counts as under way for leastPatience after its hint, and a
	// longer call for patienceFactor times its length so far.
	leastPatience, patienceFactor = 10 * time.Second, 4
	// Together is how close first failures are to count as at the same time.
	Together = time.Second
	// A group is previewed once its waits are over, by when another worker's
	// retry would have explained an early request, or after maxSuspense.
	previewDelay, maxSuspense = 300 * time.Millisecond, 3 * time.Second
)

// Bounds on work and memory.
const (
	// A group is linked and emptied at longGroup attempts once it spans
	// spannedHints of its waits, and at fullGroup in any case.
	longGroup, fullGroup, spannedHints = 1 << 12, 1 << 14, 8
	// maxUnmarked is how many of its calls without a marker are then held for their retries.
	maxUnmarked = fullGroup / 2
	// openBudget bounds the open groups and their attempts together, of which each
	// takes about 300 bytes. Calls that are still under way may exceed it.
	openBudget = 50_000
	// previewAllowance is how many attempts a Preview looks at, on average. A storm
	// that outruns it would otherwise be linked twice.
	previewAllowance = 1 << 10
	// MaxTogether is the most calls that are compared with one another.
	MaxTogether = 64
	// maxCandidates is how many failures an arrival is held against.
	maxCandidates = 64
	// A spike is sought after maxSources arrivals, among those that come next.
	maxSources, leastReach, mostReach = 96, 32, 256
	// A hypothesis that is hopeless behind after a lap of arrivals is dropped.
	lap, hopeless = 128, 60
	// keptRetries is how much of each end of an endless call is kept.
	keptRetries = 32
	// mostCopies is how many copies of a read may race.
	mostCopies = 4
	// historyBuckets is enough for the requests that a busy client makes between
	// two rounds of a poll. Up to maxHistories of them keep historyLength successes.
	historyBuckets, bucketsPerPage = 1 << 15, 1 << 4
	maxHistories, historyLength    = 1 << 13, 31
	// maxUnfiled is how many successes are entered there at once.
	maxUnfiled = 64
)
