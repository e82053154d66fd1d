import { defineMessages } from '../contract/text.ts';

export const say = defineMessages('channels', {
  chatAdvice: [
    'Its messages are kept for {keptDays} days, and tried again. See Settings, Chat.',
    '消息会保留 {keptDays} 天并自动重试。请查看“设置 → 群通知”。',
  ],
  chatFailing: ['The chat "{name}" is failing', '群通知“{name}”发送失败'],
  notTaken: ['{service}: the message was not taken ({said}).', '{service}没有接收消息（{said}）。'],
  httpError: ['error {status} {answer}', '错误 {status} {answer}', 'HTTP {status} {answer}'],
  noAnswer: ['no answer in {timeoutSeconds} seconds', '{timeoutSeconds} 秒内没有响应'],
  noConnection: ['no connection', '无法连接'],
  serviceCode: ['code {code}, {msg}', '错误码 {code}，{msg}'],
  noResultCode: ['an answer with no result code', '回复中没有结果码'],
  notOk: ['an answer other than "ok"', '回复的不是“ok”'],
  noService: ['There is no service "{name}". Choose from {services}.', '不支持“{name}”，可选的有：{services}。'],
  wholeWebhook: [
    'Give the whole webhook URL. It starts with https://, and has no user name.',
    '请填写完整的 Webhook 地址：以 https:// 开头，且不含用户名。',
  ],
  noSigning: ['{service} has no signing secret. Give only the URL.', '{service}不需要签名密钥，只填写地址即可。'],
  needsSecret: ['{service} needs a secret to sign with.', '{service}需要填写签名密钥。'],
  noChat: [
    'That chat was not found. It may have been removed.',
    '找不到该群通知，它可能已被删除。',
    'There is no chat "{reference}". See `shopmux chat list`.',
  ],
  checkHook: [
    'Check the URL and the secret, this computer’s clock, and that any keyword of the bot is "shopmux".',
    '请检查地址、签名密钥和本机时间；如果机器人设置了关键词，应为“shopmux”。',
  ],
  tryLater: ['Try again in a while.', '请稍后再试。'],
  chatNameTaken: [
    'There is a chat named "{name}" already. Choose another name.',
    '已有名为“{name}”的群通知，请换一个名称。',
  ],
  noCodeExpected: [
    'No {name} is expected.',
    '当前没有在等待验证码 {name}。',
    'No {name} is expected. Ask for one inside expect_code().',
  ],
  noCodeInMail: [
    'The mail from {from} has no single six-digit code. A person must sign in.',
    '{from} 发来的邮件中没有唯一的六位验证码，需要人工登录。',
  ],
  noSuchCode: [
    'This store has no emailed code named "{wanted}". It has: {names}.',
    '此店铺没有名为“{wanted}”的邮件验证码。现有的是：{names}。',
  ],
  listRefused: ['the server refused to list the mail', '服务器拒绝列出邮件'],
  renumbered: ['the server has just renumbered the folder', '服务器刚刚重新编排了该文件夹'],
  readingEnded: ['its settings have changed, or shopmux is stopping', '设置已更改，或 shopmux 正在停止'],
  signInRefused: [
    '{imap} refused the sign-in ({said}). Check that IMAP is on; most providers want an app password.',
    '{imap} 拒绝登录（{said}）。请确认已开启 IMAP；多数邮箱需要使用授权码，而不是登录密码。',
  ],
  noFolder: ['it has no folder "{folder}".', '其中没有文件夹“{folder}”。'],
  imapFailed: ['{imap} failed ({said}).', '连接 {imap} 失败（{said}）。'],
  unreadableMailbox: ['{address} cannot be read: {problem}', '无法读取 {address}：{problem}'],
  noMailbox: [
    'That mailbox was not found. It may have been removed.',
    '找不到该邮箱，它可能已被删除。',
    'There is no mailbox {reference}. See `shopmux mail list`.',
  ],
  mailboxAdded: [
    '{address} has been added already. Edit it instead.',
    '{address} 已经添加过了，请直接编辑它。',
    '{address} has been added already. Change it with `shopmux mail edit`.',
  ],
  passwordAgain: ['For a new server, give the password again.', '更换服务器时需要重新填写密码。'],
  sameCodeName: ['Two codes have the same name.', '有两个验证码同名。'],
  storeTwice: [
    'A store is named twice. It has one address in a mailbox.',
    '有一家店铺出现了两次。每家店铺在一个邮箱中只能有一个地址。',
  ],
  addressNeeded: [
    'Several stores share this mailbox, so each needs the address that its own mail is sent to. "{name}" has none.',
    '多家店铺共用这个邮箱时，每家都要填写自己的收件地址。“{name}”还没有填写。',
  ],
  mailNeedsStore: ['Only a task in a store has mail.', '只有在店铺中运行的任务才能收发邮件。'],
  undecodable: ['That mail cannot be decoded: {cause}.', '无法解析这封邮件：{cause}。'],
  wouldSkip: [
    'Reading that way would skip mail.',
    '这样读取会漏掉邮件。',
    'That would skip mail. Leave `after` out, or give the last id of the page before.',
  ],
  noMail: ['This store has no such mail.', '此店铺没有这封邮件。', 'This store has no mail {id}.'],
  withheld: [
    'That mail quotes {sender} and may hold a sign-in code, so it is withheld.',
    '这封邮件引用了 {sender} 的内容，可能含有登录验证码，因此不予提供。',
    'Mail {id} quotes {sender} and may hold a sign-in code, so it is withheld.',
  ],
  tooManyAttachments: [
    'That mail has more than {max} attachments.',
    '这封邮件的附件超过 {max} 个。',
    'Mail {id} has more than {max} attachments.',
  ],
  attachmentsTooLarge: ['Attachments hold at most {max} MB in all.', '附件合计不能超过 {max} MB。'],
  cannotSend: [
    'No mailbox of this store can send: none has an SMTP server.',
    '此店铺的邮箱都没有设置 SMTP 服务器，无法发信。',
  ],
  whichSender: ['Say which address to send from: {senders}.', '请指明用哪个地址发信：{senders}。'],
  sendUnknown: [
    'Whether the mail left is unknown ({said}). Check the sent mail before you send it again.',
    '无法确定邮件是否已发出（{said}）。请先到已发送邮件中核对，不要重复发送。',
    'Whether the mail left is unknown ({said}). {advice}',
  ],
  mailRefused: ['{smtp} refused the mail, so it was not sent ({said}).', '{smtp} 拒绝了这封邮件，没有发出（{said}）。'],
  smtpUnusable: ['{smtp} cannot be used to send ({said}).', '无法通过 {smtp} 发信（{said}）。'],
  storeHasNoMailbox: [
    'This store has no mailbox. An admin links one in Settings, under Mail.',
    '此店铺还没有关联邮箱。管理员可以在“设置 → 邮箱”中添加。',
    'This store has no mailbox. An admin links one with `shopmux mail add`.',
  ],
  mailGone: [
    'That mail has been moved or deleted since it arrived.',
    '这封邮件在收到之后已被移动或删除。',
    'Mail {id} has been moved or deleted since it arrived.',
  ],
  mailTooLarge: ['That mail is larger than {max} MB.', '这封邮件超过 {max} MB。', 'Mail {id} is larger than {max} MB.'],
  mailboxRemoved: ['The mailbox has been removed.', '该邮箱已被删除。'],
  mailboxAdvice: [
    'Until it is mended under Settings, Mail, its stores get no mail and no sign-in codes.',
    '在“设置 → 邮箱”中修复之前，相关店铺收不到邮件和登录验证码。',
  ],
  mailboxFailing: ['The mailbox {address} is failing', '邮箱 {address} 读取失败'],
});

/** A chat message's headings, by the kind of notice. */
export const sayInChat = defineMessages('channels.chat', {
  question: ['Question', '待回答'],
  plan: ['Plan to approve', '计划待审批'],
  approval: ['Approval needed', '待审批'],
  sign_in: ['Sign-in needed', '需要登录'],
  failure: ['Failed', '失败'],
  alert: ['Alert', '提醒'],
  batch: ['Batch ended', '批次已结束'],
  test: ['Test: this chat is connected', '测试：已连接到本群'],
  many: ['{count} updates', '{count} 条动态'],
  more: ['And {count} more in the inbox:', '“待你处理”中还有 {count} 条：'],
});
