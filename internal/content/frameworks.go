package content

import "github.com/rdblens/rdblens/parser"

const (
	str    = parser.TypeString
	list   = parser.TypeList
	set    = parser.TypeSet
	zset   = parser.TypeZSet
	hash   = parser.TypeHash
	stream = parser.TypeStream

	ids  = "text integer"
	uuid = "????????-????-????-????-????????????"
)

// frameworks are tried in order, and the first key that is not weak wins.
var frameworks = []*framework{
	&celery, &rq, &dramatiq, &bull, &bullMQ, &sidekiq, &resque, &asynq, &laravel,
	&django, &flaskSession, &rails, &connectRedis, &phpSessions, &wordPress, &spring, &redisson,
	&rateLimiterFlexible, &rackAttack, &limits, &conventions,
}
