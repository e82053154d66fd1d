import { defineMessages } from '../contract/text.ts';

export const say = defineMessages('marketplaces', {
  ambiguous: [
    '"{name}" could mean several marketplaces. Name one, such as {codes}.',
    '“{name}”可能指多个站点，请指明其中一个，例如 {codes}。',
  ],
  unknown: [
    '"{name}" is not a marketplace. Give a country (DE), a platform and a country (amazon-DE), or for any other shop its currency (EUR). The platforms are {platforms}.',
    '“{name}”不是可识别的站点。请填写国家（DE）、平台加国家（amazon-DE），其他网店请填写币种（EUR）。支持的平台有：{platforms}。',
  ],
});
