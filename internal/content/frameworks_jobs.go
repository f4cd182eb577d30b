package content

// The frameworks that run jobs.

var celeryReady = []string{`{"status": "SUCCESS"`, `{"status": "FAILURE"`, `{"status": "REVOKED"`, `{"status":"SUCCESS"`}

var celery = framework{
	name: "celery", title: "Celery", workers: "celery worker -Q QUEUE",
	cleanup: "set result_expires or task_ignore_result",
	keys: []keySpec{
		{id: "result", role: Result, typ: str, names: "*celery-task-meta-*", starts: celeryReady, finished: true},
		{id: "pickled-result", role: Result, typ: str, names: "*celery-task-meta-*", formats: "pickle msgpack", holds: "status SUCCESS", finished: true},
		{id: "state", role: Result, typ: str, names: "*celery-task-meta-*", holds: "status result"},
		{id: "group", role: Result, typ: str, names: "*celery-taskset-meta-*", holds: "result"},
		{id: "queue", role: Queue, typ: list, names: "*", starts: []string{"{"}, holds: `"body": "content-type": "delivery_info": "delivery_tag": "task":`},
		{id: "binding", role: Bookkeeping, typ: set, names: "*_kombu.binding.*", holds: "\x06\x16"},
		{id: "unacked", role: Job, typ: hash, names: "*unacked", starts: []string{`?{"body":`}, fields: uuid},
		{id: "unacked-index", role: Bookkeeping, typ: zset, names: "*unacked_index", starts: []string{uuid}, weak: true},
	},
}

const rqJobFields = "created_at data description started_at ended_at last_heartbeat worker_name origin enqueued_at timeout status " +
	"result* exc_info failure_* success_* stopped_* ttl meta retr* dependency_* allow_* enqueue_at_front group_id number_of_retries repeat*"

var rq = framework{
	name: "rq", title: "RQ", workers: "rq worker QUEUE",
	cleanup: "give jobs a result_ttl other than -1, and a failure_ttl",
	keys: []keySpec{
		{id: "finished-job", role: Job, typ: hash, names: "*rq:job:*", fields: rqJobFields, least: 5, field: "status", starts: []string{"finished"}, finished: true},
		{id: "job", role: Job, typ: hash, names: "*rq:job:*", fields: rqJobFields, least: 5},
		{id: "results", role: Result, typ: stream, names: "*rq:results:*", fields: "type return_value exc_string worker_name", field: "type", finished: true},
		{id: "queues", role: Bookkeeping, typ: set, names: "*rq:queues", holds: "rq:queue:"},
		{id: "workers", role: Bookkeeping, typ: set, names: "*rq:workers *rq:workers:*", holds: "rq:worker:"},
		{id: "queue", role: Queue, typ: list, names: "*rq:queue:*", formats: ids, weak: true, jobs: "rq:job:"},
		{id: "started", role: Queue, typ: zset, names: "*rq:wip:*", formats: ids, weak: true, jobs: "rq:job:"},
		{id: "scheduled", role: Schedule, typ: zset, names: "*rq:scheduled:* *rq:deferred:* *rq:scheduler:scheduled_jobs", formats: ids, weak: true, jobs: "rq:job:"},
		{id: "finished", role: Result, typ: zset, names: "*rq:finished:* *rq:failed:* *rq:canceled:*", formats: ids, weak: true, jobs: "rq:job:"},
		{id: "worker", role: Bookkeeping, typ: hash, names: "*rq:worker:*", field: "birth", weak: true},
		{id: "cleaning", role: Lock, typ: str, names: "*rq:clean_registries:* *rq:scheduler-lock:*", formats: "integer", weak: true},
	},
}

var dramatiq = framework{
	name: "dramatiq", title: "Dramatiq", workers: "dramatiq MODULE --queues QUEUE",
	cleanup: "lower the broker's dead_message_ttl",
	keys: []keySpec{
		{id: "dead-messages", role: Result, typ: hash, names: "*:*.XQ.msgs", starts: []string{`{"queue_name":*"actor_name":`}},
		{id: "messages", role: Job, typ: hash, names: "*:*.msgs", starts: []string{`{"queue_name":*"actor_name":`}},
		{id: "delayed", role: Schedule, typ: list, names: "*:*.DQ", starts: []string{uuid}, weak: true},
		{id: "queue", role: Queue, typ: list, names: "*:*", starts: []string{uuid}, weak: true},
		{id: "dead", role: Result, typ: zset, names: "*:*.XQ", starts: []string{uuid}, weak: true},
		{id: "acks", role: Bookkeeping, typ: set, names: "*:__acks__.*", starts: []string{uuid}, weak: true},
		{id: "heartbeats", role: Bookkeeping, typ: zset, names: "*:__heartbeats__", weak: true},
	},
}

const (
	bullJobFields   = "name data opts timestamp delay priority progress attemptsMade stacktrace returnvalue failedReason processedOn finishedOn stalledCounter"
	bullOptions     = `"timestamp": "delay": "attempts":`
	bullMQFields    = "atm ats stc pb parent parentKey rjk nrjid deid defa"
	bullMQJobFields = bullJobFields + " " + bullMQFields
)

// bullQueues are the keys that Bull and BullMQ share.
var bullQueues = []keySpec{
	{id: "wait", role: Queue, typ: list, names: "*:*:wait *:*:paused *:*:active", formats: ids, weak: true, jobs: sameQueue},
	{id: "prioritized", role: Queue, typ: zset, names: "*:*:prioritized *:*:priority", weak: true, jobs: sameQueue},
	{id: "delayed", role: Schedule, typ: zset, names: "*:*:delayed *:*:waiting-children *:*:repeat", weak: true, jobs: sameQueue},
	{id: "completed", role: Result, typ: zset, names: "*:*:completed *:*:failed", formats: ids, weak: true, jobs: sameQueue},
	{id: "stalled", role: Bookkeeping, typ: set, names: "*:*:stalled", formats: ids, weak: true, jobs: sameQueue},
	{id: "marker", role: Bookkeeping, typ: zset, names: "*:*:marker", formats: "integer", weak: true},
	{id: "counter", role: Bookkeeping, typ: str, names: "*:*:id *:*:pc *:*:stalled-check", formats: "integer", weak: true},
	{id: "lock", role: Lock, typ: str, names: "*:*:*:lock", starts: []string{uuid}, expires: true, weak: true},
}

const bullCleanup = "set removeOnComplete and removeOnFail to how many to keep, and clear the old ones with queue.clean()"

// Bull copies a job's timestamp into its options, and has none of BullMQ's newer fields.
var bull = framework{
	name: "bull", title: "Bull", workers: "queue.process()", cleanup: bullCleanup,
	keys: append([]keySpec{
		{id: "finished-job", role: Job, typ: hash, names: "*:*:*", fields: bullJobFields, least: 6, never: bullMQFields, needs: "finishedOn", field: "opts", holds: bullOptions, finished: true},
		{id: "job", role: Job, typ: hash, names: "*:*:*", fields: bullJobFields, least: 6, never: bullMQFields, field: "opts", holds: bullOptions},
	}, bullQueues...),
}

var bullMQ = framework{
	name: "bullmq", title: "BullMQ", workers: "new Worker(QUEUE, ...)", cleanup: bullCleanup,
	keys: append([]keySpec{
		{id: "finished-job", role: Job, typ: hash, names: "*:*:*", fields: bullMQJobFields, least: 6, needs: "finishedOn", field: "opts", starts: []string{"{"}, finished: true},
		{id: "job", role: Job, typ: hash, names: "*:*:*", fields: bullMQJobFields, least: 6, field: "opts", starts: []string{"{"}},
		{id: "meta", role: Bookkeeping, typ: hash, names: "*:*:meta", field: "opts.maxLenEvents"},
		{id: "events", role: Bookkeeping, typ: stream, names: "*:*:events", field: "event", weak: true},
	}, bullQueues...),
}

const sidekiqJob = `"jid": "class": "args":`

var sidekiq = framework{
	name: "sidekiq", title: "Sidekiq", workers: "sidekiq -q QUEUE",
	cleanup: "lower dead_max_jobs or dead_timeout_in_seconds",
	keys: []keySpec{
		{id: "queue", role: Queue, typ: list, names: "*queue:*", starts: []string{"{"}, holds: sidekiqJob},
		{id: "schedule", role: Schedule, typ: zset, names: "*schedule *retry", starts: []string{"{"}, holds: sidekiqJob},
		{id: "dead", role: Result, typ: zset, names: "*dead", starts: []string{"{"}, holds: sidekiqJob},
		{id: "queues", role: Bookkeeping, typ: set, names: "*queues *processes", formats: "text", weak: true},
		{id: "stat", role: Bookkeeping, typ: str, names: "*stat:processed* *stat:failed*", formats: "integer", weak: true},
	},
}

var resque = framework{
	name: "resque", title: "Resque", workers: "QUEUE=NAME rake resque:work",
	cleanup: "retry or clear failed jobs, with Resque::Failure.clear",
	keys: []keySpec{
		{id: "queue", role: Queue, typ: list, names: "*queue:*", starts: []string{`{"class":"*","args":\[`}, lacks: `"jid":`},
		{id: "delayed", role: Schedule, typ: list, names: "*delayed:[0-9]*", starts: []string{`{"class":"*","args":\[`}, holds: `"queue":`},
		{id: "failed", role: Result, typ: list, names: "*failed", starts: []string{`{"failed_at":*"payload":{"class":`}},
		{id: "schedule", role: Schedule, typ: zset, names: "*delayed_queue_schedule", formats: "integer", weak: true},
		{id: "queues", role: Bookkeeping, typ: set, names: "*queues *workers", formats: "text", weak: true},
		{id: "stat", role: Bookkeeping, typ: str, names: "*stat:processed* *stat:failed*", formats: "integer", weak: true},
	},
}

// Asynq sets the retention of each task itself, so none is a leftover.
var asynq = framework{
	name: "asynq", title: "Asynq", workers: "asynq.Server.Run",
	cleanup: "enqueue tasks with a shorter asynq.Retention, and delete archived tasks with the Inspector",
	keys: []keySpec{
		{id: "task", role: Job, typ: hash, names: "*asynq:{*}:t:*", fields: "msg state pending_since unique_key group result", least: 2},
		{id: "pending", role: Queue, typ: list, names: "*asynq:{*}:pending *asynq:{*}:active", formats: ids, weak: true},
		{id: "scheduled", role: Schedule, typ: zset, names: "*asynq:{*}:scheduled *asynq:{*}:retry *asynq:{*}:g:*", formats: ids, weak: true},
		{id: "completed", role: Result, typ: zset, names: "*asynq:{*}:completed *asynq:{*}:archived", formats: ids, weak: true},
		{id: "lease", role: Bookkeeping, typ: zset, names: "*asynq:{*}:lease *asynq:servers *asynq:workers", weak: true},
		{id: "queues", role: Bookkeeping, typ: set, names: "*asynq:queues", weak: true},
		{id: "stat", role: Bookkeeping, typ: str, names: "*asynq:{*}:processed* *asynq:{*}:failed*", formats: "integer", weak: true},
		{id: "unique", role: Lock, typ: str, names: "*asynq:{*}:unique:*", expires: true, weak: true},
	},
}

const laravelJob = `"displayName": "job": "maxTries": "attempts":`

var laravel = framework{
	name: "laravel", title: "Laravel", workers: "php artisan queue:work --queue=QUEUE",
	cleanup:  "lower the times under trim in config/horizon.php",
	expiry:   "use Cache::put with a lifetime in place of Cache::forever and rememberForever",
	compress: "set the redis connection's compression option, which needs phpredis",
	keys: []keySpec{
		{id: "queue", role: Queue, typ: list, names: "*queues:*", starts: []string{"{"}, holds: laravelJob},
		{id: "reserved", role: Queue, typ: zset, names: "*queues:*:reserved", starts: []string{"{"}, holds: laravelJob},
		{id: "delayed", role: Schedule, typ: zset, names: "*queues:*:delayed", starts: []string{"{"}, holds: laravelJob},
		{id: "notify", role: Bookkeeping, typ: list, names: "*queues:*:notify", formats: "integer", weak: true},
		{
			id: "horizon-job", role: Job, typ: hash, names: "*:*", least: 6, field: "payload", holds: `"displayName":`,
			fields: "id connection queue name status payload created_at updated_at reserved_at completed_at failed_at exception context retried_by delay",
		},
		{id: "horizon-index", role: Bookkeeping, typ: zset, names: "*:*_jobs *:supervisors *:masters *:snapshot:*", weak: true},
		{id: "session", role: Session, typ: str, names: "*", formats: "php", starts: []string{`s:*:"a:*:{*s:6:"_token";s:40:"`}},
		{id: "cache", role: Cache, typ: str, names: "*_database_*_cache* *-database-*-cache-* *laravel_cache*", formats: "php igbinary integer float"},
	},
}
