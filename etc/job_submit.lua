-- A submission policy for Slurm's JobSubmitPlugins=lua. docs/submission-policy.md explains it.
--
-- Put this file beside slurm.conf as job_submit.lua. To call it from a script that you already
-- have, give it another name and load it with dofile().

local policy = {}

-- One rule a resource. A job that matches several is routed by the first.
--   resource      "license/NAME", "gres/NAME" or "gres/NAME:TYPE"
--   partitions    those kept for the resource. A job that asks for it and names no partition
--                 goes to the first.
--   from_cores    true, or a function of the cores: the count for a job that gives none,
--                 as in "-L abaqus"
--   when_missing  for a job in these partitions that does not ask for the resource:
--                 "reject" (default), "add" or "allow"
policy.rules = {
	{ resource = "license/abaqus", partitions = { "abaqus", "urgent" }, from_cores = true },
	{ resource = "gres/gpu", partitions = { "gpu" } },
}

function policy.tokens_for(cores)
	return math.floor(5 * cores ^ 0.422)
end

-- Nothing below needs editing.

local REQUEST_FIELDS = {
	"licenses", "tres_per_node", "tres_per_job", "tres_per_socket", "tres_per_task",
}
local PENDING = 0
local JOB_STATE_VALUES = 256

local function split_resource(rule)
	local kind, name = rule.resource:match("^(%a+)/(.+)$")
	assert(kind == "license" or kind == "gres", "bad resource in rule: " .. rule.resource)
	return kind, name
end

local function given(number, none)
	return number ~= nil and number ~= none and number > 0 and number or nil
end

-- "gres/gpu:a100:2" gives "gres/gpu:a100" and 2. The count is nil when the user wrote none.
local function parse_item(field, item)
	local name, count = item:match("^(.-)[:=](%d+)[kKmMgG]?$")
	name = (name or item):gsub("^gres:", "gres/")
	if field == "licenses" then
		name = "license/" .. name
	end
	return name:lower(), tonumber(count or "")
end

local function names_resource(name, rule)
	local resource = rule.resource:lower()
	local prefix = name:sub(1, #resource + 1)
	return name == resource or prefix == resource .. ":" or prefix == resource .. "@"
end

-- The job's request for the rule's resource, or nil. A count of 0 asks for nothing.
local function find_request(job, rule)
	for _, field in ipairs(REQUEST_FIELDS) do
		for item in (job[field] or ""):gmatch("[^,;|]+") do
			local name, count = parse_item(field, item)
			if count ~= 0 and names_resource(name, rule) then
				return { field = field, item = item, count = count }
			end
		end
	end
	if rule.resource == "gres/gpu" and job.tasks_per_gpu then
		return { count = 1 }
	end
end

local function count_for(rule, cores, field, nodes)
	local formula = type(rule.from_cores) == "function" and rule.from_cores or policy.tokens_for
	local count = rule.from_cores and formula(cores) or 1
	if field == "tres_per_node" then
		count = math.ceil(count / nodes)
	end
	return math.max(1, math.floor(count))
end

local function set_field(job, job_desc, field, text)
	job[field] = text
	job_desc[field] = text
end

local function set_count(job, job_desc, rule, request)
	local count = count_for(rule, job.cores, request.field, job.nodes)
	local name = request.count and request.item:match("^(.*)[:=]") or request.item
	local text = job[request.field]:gsub("[^,;|]+", function(item)
		return item == request.item and string.format("%s:%d", name, count) or item
	end)
	set_field(job, job_desc, request.field, text)
	-- scontrol would show the message as an error.
	if not job.is_update then
		slurm.log_user("%s", string.format("using %s:%d for %d core(s)", name, count, job.cores))
	end
end

local function add_request(job, job_desc, rule)
	local kind, name = split_resource(rule)
	local field = kind == "license" and "licenses" or "tres_per_node"
	local item = kind == "license" and name or rule.resource
	local before = job[field] or ""
	set_field(job, job_desc, field, before == "" and item or before .. "," .. item)
	set_count(job, job_desc, rule, { field = field, item = item })
end

-- A count that came from the cores follows them when they change.
local function derive_counts(job, job_desc)
	for _, rule in ipairs(policy.rules) do
		local request = rule.from_cores and find_request(job, rule)
		if request and (request.field == "licenses" or request.field == "tres_per_node") then
			local stale = job.old_cores and job_desc[request.field] == nil
				and request.count == count_for(rule, job.old_cores, request.field, job.nodes)
			if stale or (not request.count and job_desc[request.field]) then
				set_count(job, job_desc, rule, request)
			end
		end
	end
end

local function rules_of(partition)
	local found = {}
	for _, rule in ipairs(policy.rules) do
		for _, name in ipairs(rule.partitions) do
			if name == partition then
				found[#found + 1] = rule
			end
		end
	end
	return found
end

local function reject(job, partition, rules)
	local options = {}
	for index, rule in ipairs(rules) do
		local kind, name = split_resource(rule)
		local option = kind == "license" and "-L %s:%d" or "--gres=%s:%d"
		options[index] = option:format(name, count_for(rule, job.cores))
	end
	slurm.log_user("%s", string.format(
		"partition %s is only for jobs that ask for %s. Add %s, or choose another partition.",
		partition, rules[1].resource, table.concat(options, " or ")))
	local is_license = split_resource(rules[1]) == "license"
	return is_license and slurm.ESLURM_INVALID_LICENSES or slurm.ESLURM_INVALID_GRES or slurm.ERROR
end

-- A partition that several rules name takes a job that satisfies any of them.
local function check_partitions(job, job_desc)
	for partition in (job.partition or ""):gmatch("[^,]+") do
		local rules = rules_of(partition)
		local satisfied, to_add = #rules == 0, nil
		for _, rule in ipairs(rules) do
			satisfied = satisfied or rule.when_missing == "allow" or find_request(job, rule)
			to_add = to_add or (rule.when_missing == "add" and rule)
		end
		if not satisfied and to_add then
			add_request(job, job_desc, to_add)
		elseif not satisfied then
			return reject(job, partition, rules)
		end
	end
	return slurm.SUCCESS
end

local function route(job, job_desc, part_list)
	for _, rule in ipairs(policy.rules) do
		local target = rule.partitions[1]
		-- part_list holds only the partitions that exist and that this user may use.
		if target and part_list[target] and find_request(job, rule) then
			set_field(job, job_desc, "partition", target)
			return
		end
	end
	for name, partition in pairs(part_list) do
		if partition.flag_default == 1 then
			job.partition = name
		end
	end
end

local function requested_cores(job_desc, nodes)
	local per_node = given(job_desc.ntasks_per_node, slurm.NO_VAL16) or 1
	local tasks = given(job_desc.num_tasks, slurm.NO_VAL) or nodes * per_node
	local per_task = given(job_desc.cpus_per_task, slurm.NO_VAL16) or 1
	return math.floor(math.max(tasks * per_task, given(job_desc.min_cpus, slurm.NO_VAL) or 1))
end

function policy.submit(job_desc, part_list)
	local job = {
		partition = job_desc.partition,
		nodes = given(job_desc.min_nodes, slurm.NO_VAL) or 1,
		tasks_per_gpu = given(job_desc.ntasks_per_tres, slurm.NO_VAL16),
	}
	job.cores = requested_cores(job_desc, job.nodes)
	for _, field in ipairs(REQUEST_FIELDS) do
		job[field] = job_desc[field]
	end
	derive_counts(job, job_desc)
	-- A reservation brings its own partition.
	if (job.partition or "") == "" and not job_desc.reservation then
		route(job, job_desc, part_list)
	end
	return check_partitions(job, job_desc)
end

-- job_desc holds only what the update changes.
function policy.modify(job_desc, job_rec)
	local job = {
		is_update = true,
		partition = job_desc.partition or job_rec.partition,
		nodes = given(job_desc.min_nodes, slurm.NO_VAL) or given(job_rec.min_nodes) or 1,
		cores = math.floor(given(job_rec.min_cpus) or 1),
	}
	local changed = job_desc.partition ~= nil
	for _, field in ipairs(REQUEST_FIELDS) do
		job[field] = job_desc[field] or job_rec[field]
		changed = changed or job_desc[field] ~= nil
	end
	local resized = given(job_desc.min_cpus, slurm.NO_VAL) or given(job_desc.num_tasks, slurm.NO_VAL)
	if resized and job_rec.job_state % JOB_STATE_VALUES == PENDING then
		job.old_cores, job.cores = job.cores, requested_cores(job_desc, job.nodes)
	end
	derive_counts(job, job_desc)
	-- A job from before the policy can still be held, renamed or given more time.
	return changed and check_partitions(job, job_desc) or slurm.SUCCESS
end

-- A site's own script keeps its entry points, whether it defines them before or after dofile().
slurm_job_submit = slurm_job_submit or function(job_desc, part_list)
	return policy.submit(job_desc, part_list)
end

slurm_job_modify = slurm_job_modify or function(job_desc, job_rec)
	return policy.modify(job_desc, job_rec)
end

return policy
