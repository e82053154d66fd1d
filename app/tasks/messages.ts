import { defineMessages } from '../contract/text.ts';

export const say = defineMessages('tasks', {
  needsAgent: ['Its rows name no page, so it needs an agent.', '这些行没有指明所在页面，需要智能体来处理。'],
  notApproved: ['It was {status}. Nothing was changed.', '变更单{status}，没有做任何修改。'],
  denied: ['refused', '已被拒绝', 'denied'],
  withdrawn: ['withdrawn', '已撤回'],
  applierLost: [
    'The place to change could not be found on the page.',
    '无法在页面上自动找到要修改的位置。',
    'The page applier could not find its way.',
  ],
  rightAccountFirst: ['Get into the right account first.', '需要先登录正确的账号。'],
  putRight: [
    '{detail} Take over the browser, put that right, and hand it back. The change set then goes on.',
    '{detail}请接管浏览器，处理好之后交还，变更单会继续执行。',
  ],
  noAgent: ['No agent could take over. {cause}', '没有智能体可以接手。{cause}'],
  agentTakesOver: ['{detail} An agent takes over.', '{detail}改由智能体接手。'],
  replayGoal: ['Replay the routine {name}', '试运行例程 {name}'],
  notForRoutine: [
    'Only an agent’s or a script’s task in one store can become a routine.',
    '只有在单个店铺中运行的智能体任务或脚本任务才能保存为例程。',
  ],
  notDoneForRoutine: [
    'Only a task that ended done can become a routine. This one is {status}.',
    '只有已完成的任务才能保存为例程，此任务的状态是“{status}”。',
  ],
  routineNameTaken: [
    'There is a routine named {name} already. Choose another name, or ask for its next version.',
    '已有名为 {name} 的例程。请换一个名称，或保存为它的新版本。',
  ],
  writeGoal: ['Write the routine {name}', '编写例程 {name}'],
  noOutcome: ['The agent stopped without saying whether the job is done.', '智能体停止了，但没有说明工作是否完成。'],
  triedAgain: ['{cause} The call is tried again.', '{cause}正在重试。'],
  replyBrokeOff: ['The reply of {name} broke off.', '{name} 的回复中断了。'],
  storeRemoved: ['That store has been removed.', '该店铺已被删除。'],
  noPeriod: [
    'The result does not say which period it covers.',
    '结果没有说明统计的时间段。',
    'The result does not state its `period`.',
  ],
  otherMarketplace: [
    '{path} holds {held}, but the task is for {asked}.',
    '{path} 是 {held} 的数据，而任务要求的是 {asked}。',
  ],
  nothingListed: [
    'None of the files that it cites holds the whole list.',
    '作为依据的文件都没有列出完整清单。',
    'No evidence file lists each {noun}.',
  ],
  notCovered: [
    'The result leaves out {count} of the {count2} that are listed: {named}.',
    '清单共 {count2} 项，结果遗漏了 {count} 项：{named}。',
    '`covered` leaves out {count} of the {count2} listed ({noun}): {named}.',
  ],
  noEvidence: [
    'The result cites no file that was attached, or downloaded in this run.',
    '结果没有给出依据（你提供的附件，或本次运行下载的文件）。',
    'The result cites no `evidence`: a file that was attached, or downloaded in this run.',
  ],
  notOriginal: [
    '{path} is not a file as it was attached, or downloaded in this run.',
    '{path} 不是原始附件，也不是本次运行下载的原始文件。',
  ],
  noReplayPassed: [
    'No version of the routine has passed its replay.',
    '例程还没有任何一个版本通过试运行。',
    'No version of the routine has passed its replay. Save one with `save_routine`.',
  ],
  checksFailed: ['The result did not pass its checks.\n{problems}', '结果未通过核查。\n{problems}'],
  checksPassed: ['The result passed its checks and a separate review.', '结果已通过核查和独立复核。'],
  noVerdict: ['The reviewer gave no verdict.', '复核没有给出结论。'],
  inFile: ['{path}: {problem}', '{path}：{problem}'],
  scriptCutOff: [
    'The server stopped while the script ran, so its outcome is unknown. Check the site, then retry.',
    '脚本运行时服务器停止了，结果未知。请先到网站上核对，再重试。',
  ],
  restarted: ['The server restarted.', '服务器已重启。'],
  goesOnAfterRestart: ['The server restarted. The task goes on.', '服务器已重启，任务继续进行。'],
  stopBeforeErasing: [
    'The task, or one that came from it, has not ended. Stop it first.',
    '此任务或由它发起的任务还没有结束，请先停止。',
  ],
  decideBeforeErasing: [
    'The task has an approval in the inbox. Decide that first.',
    '此任务还有待审批的事项，请先处理。',
  ],
  secretInParam: [
    'The parameter {name} holds one of the store’s secrets. A routine types those itself, so leave it out.',
    '参数“{name}”中含有店铺的凭据。例程会自行输入凭据，请不要填在参数里。',
    'The parameter {name} holds one of the store’s secrets. A routine types those with type_secret.',
  ],
  storeOrStores: [
    'Give one store to work in, or stores to coordinate, but not both.',
    '请指定一家店铺，或多家需要协调的店铺，不能同时指定。',
  ],
  scriptOrRoutine: ['Give a script or a routine, but not both.', '脚本和例程只能选一个。'],
  paramsForRoutines: ['Only a routine takes parameters.', '只有例程可以带参数。'],
  needsStore: ['Choose a store to run it in.', '请选择要在哪家店铺运行。', 'A {kind} needs a store to run in.'],
  noModel: [
    'A {kind} runs with no model, so it takes no plan and no choice of model.',
    '脚本和例程不使用模型，因此不能先出计划，也不能指定模型。',
    'A {kind} runs with no model, so `{forAgents}` does not apply to it.',
  ],
  emptyScript: ['The script is empty.', '脚本是空的。'],
  autonomyRaised: [
    '{name} is {autonomy}. A task can lower that level, never raise it.',
    '{name} 的自主级别是“{autonomy}”。任务只能调低这个级别，不能调高。',
  ],
  clientNotRepeated: [
    'An outside client’s task has no job to run again.',
    '这是外部程序的任务，没有可以重新运行的内容。',
  ],
  replayOnce: ['A replay runs once. Save the routine again.', '试运行只进行一次，请重新保存例程。'],
  stopFirst: ['The task has not ended. Stop it first.', '任务还没有结束，请先停止。'],
  cookieRequest: [
    'The task asks to read the **values** of the browser’s cookies. Whoever has them can sign in as this store. Jobs seldom need this; deny it unless you asked for it.',
    '此任务请求读取浏览器 Cookie 的**内容**。拿到它的人可以冒充本店铺登录。一般的工作用不到，除非是你要求的，否则请拒绝。',
  ],
  noMoreNotices: ['Further notices are not shown. The rules still apply.', '后续提示不再显示，规则仍然有效。'],
  waitsForRoom: ['The disk is full. The task starts once there is room.', '磁盘已满，腾出空间后任务会自动开始。'],
  diskFilled: [
    'The disk filled up while the task ran. Make room, and check the site before you run it again.',
    '任务运行时磁盘已满。请腾出空间，并在重新运行前到网站上核对。',
  ],
  planWithComment: [
    '{text}\n\n{name} approved it with this comment, which comes first:\n\n{comment}',
    '{text}\n\n{name} 批准时附带了以下意见，以此为准：\n\n{comment}',
  ],
  planRefused: ['{name} refused the plan.', '{name} 拒绝了计划。'],
  ownStoreRemoved: ['The task’s store has been removed.', '此任务的店铺已被删除。'],
  needsApproval: [
    'An action needs approval. Decide it in the inbox, then retry.',
    '有一项操作需要审批。请在“待你处理”中审批后重试。',
  ],
  scriptExited: [
    'The script stopped early, and did not say why.',
    '脚本提前退出了，没有说明原因。',
    'The script exited with status {status}.',
  ],
  routineStopped: [
    'The routine {name} stopped. {explained}\n{refusal}',
    '例程 {name} 停止了。{explained}\n{refusal}',
    'The routine {name} stopped: {last}\n{refusal}\n{failure}',
  ],
  routineTakenOver: [
    'Version {version} of the routine {name} stopped. An agent takes over.',
    '例程 {name} 的第 {version} 版中途停止，改由智能体接手。',
  ],
  repairRejected: ['{decidedBy} rejected the repair.', '{decidedBy} 拒绝了修复方案。'],
  noRepairCame: [
    'Agents took over in {count} other stores, and no repair came of it.',
    '智能体已在另外 {count} 家店铺接手，但没有得出修复方案。',
  ],
  clientIdle: ['The client sent nothing for {minutes} minutes.', '外部程序已有 {minutes} 分钟没有任何操作。'],
  cdpClient: ['A connected program', '已连接的外部程序', 'A connected CDP client'],
  shellCaller: ['Work from a terminal', '来自终端的操作', 'The wrapper, called from a shell'],
  tabsClosed: ['The task has ended, and its tabs are closed.', '任务已结束，它的标签页已关闭。'],
  stoppedBy: ['{name} stopped it.', '{name} 停止了任务。'],
  noAgentToTalkTo: [
    'This task has no agent to talk to or to continue.',
    '此任务没有智能体，无法对话或继续。',
    'A {kind} task has no agent to talk to or to continue.',
  ],
  onlyPlanned: ['This task only wrote a plan, which is approved.', '此任务只负责制定计划，计划已获批准。'],
  notEnded: ['The task has not ended.', '任务还没有结束。'],
  tooManyClients: [
    '{name} has {count} outside clients. Stop some of their tasks.',
    '{name} 已连接 {count} 个外部程序，请先停止其中一些任务。',
  ],
  needsApprovalAfter: ['{needed}', '{needed}', '{said}'],
});

export const sayOfCost = defineMessages('tasks.cost', {
  estimated: [
    '{provider} does not report all that it uses. Tokens and cost are estimated from the length of the text, and the estimate counts towards your spend limits.',
    '{provider} 没有报告完整的用量。词元数和费用按文本长度估算，估算值计入你的花费上限。',
  ],
  replyCutOff: [
    '{provider} cut off several replies in a row for their length. Allow longer replies there, or choose another model.',
    '{provider} 连续几次因长度限制截断了回复。请在服务商处放宽回复长度，或换一个模型。',
  ],
  routineOffer: [
    'This job has now succeeded {count} times in this store. Press Save as routine, and it can run again with no model and at no cost.',
    '这项工作已在该店铺成功 {count} 次。点击“保存为例程”，以后无需模型即可免费重复运行。',
    'This job has now succeeded {count} times in this store. To repeat it with no model: shopmux routine save NAME --task {task}',
  ],
});

export const sayOfRule = defineMessages('tasks.rule', {
  allDropped: ['Every row was dropped. Nothing was changed.', '所有行都已移除，没有做任何修改。'],
  noAgent: ['A standing permission starts no agent.', '长期授权不会启动智能体。'],
  routineStopped: ['The routine that applies it stopped.', '执行变更的例程中途停止了。'],
});

export const sayOfErasure = defineMessages('tasks.erasure', {
  hasParent: [
    'Another task started this one, and holds its words too. Erase that task: this one goes with it.',
    '此任务由另一个任务发起，其内容也保存在那个任务中。请清除那个任务，此任务会一并清除。',
    'Task {parent} started this one, and holds its words too. Erase that task: this one goes with it.',
  ],
});
